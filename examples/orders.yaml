# yaml-language-server: $schema=../docs/contract.schema.json
name: orders
description: A shop's weekly orders, as its back office exports them.
key: [order_id]
missing: [N/A]
file:
  leave_out: {first_cell: [Total]}
columns:
  order_id: {masks: [A99999]}
  surname:  {required: true, max_length: 40, aliases: [last name], forbidden: [XX, test]}
  country:  {required: true, enum: {file: countries.txt}}
  barcode:  {check_digit: gtin}
  quantity: {type: integer, required: true, minimum: 1, maximum: 500}
  price:    {type: decimal, scale: 2, minimum: 0}
  ordered:  {type: date, required: true}
  shipped:  {type: date}
  gift:     {type: boolean}
  iban:     {check_digit: iban, sensitive: true}
  phone:    {masks: ['+99 9999 999999'], level: warning}
rules:
  - name: ships_after_order
    check: shipped >= ordered
    message: Shipped on ${shipped}, before the order of ${ordered}. Correct one of the dates.
limits: {max_quarantined: 20%}
