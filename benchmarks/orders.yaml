name: orders
key: [order_id]
columns:
  order_id:    {pattern: 'S\d{8}'}
  customer_id: {type: integer, required: true, minimum: 1}
  surname:     {required: true, max_length: 40}
  email:       {pattern: '[^@ ]+@[^@ ]+\.[a-z]+'}
  country:     {required: true, enum: [GB, NO, NA, DE, FR, US, JP, BR]}
  postcode:    {max_length: 10}
  status:      {enum: [open, paid, shipped, returned]}
  quantity:    {type: integer, minimum: 1, maximum: 1000}
  price:       {type: decimal, scale: 2, minimum: 0}
  weight:      {type: number, minimum: 0}
  ordered:     {type: date, required: true}
  shipped:     {type: date}
  gift:        {type: boolean}
  note:        {max_length: 200}
rules:
  - {name: ships_after_order, check: shipped >= ordered}
