# The length limits and the choice of required columns are examples.
description: Student Information
key: [StudentUnivid]
file: {format: csv, encoding: utf-8, separator: ",", header_line: 1}
columns:
  UserName: {required: true, max_length: 50}
  StudentUnivid: {max_length: 20}
  LastName: {required: true, max_length: 50}
  FirstName: {required: true, max_length: 50}
  PrimaryEmail: {required: true, max_length: 100}
  ProcessDate: {required: true, type: date, format: '%Y-%m-%d'}
