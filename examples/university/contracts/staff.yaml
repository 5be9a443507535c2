# The length limits and the choice of required columns are examples.
description: Staff
file: {format: csv, encoding: utf-8, separator: ",", header_line: 1}
columns:
  UserName: {required: true, max_length: 50}
  UniversityId: {required: true, max_length: 20}
  LastName: {required: true, max_length: 50}
  FirstName: {required: true, max_length: 50}
  EmailAddress: {required: true, max_length: 100}
  RoleCode: {required: true, max_length: 20}
  BusinessObjectSeperator: {max_length: 50}
  ProcessDate: {required: true, type: date, format: '%Y-%m-%d'}
