# The length limits and the choice of required columns are examples.
description: Student Degrees
key: [TermCode, StudentUnivId, MajorCode, DegreeCode, IsMinor]
file: {format: csv, encoding: utf-8, separator: ",", header_line: 1}
columns:
  TermCode: {max_length: 10}
  StudentUnivId: {max_length: 20}
  MajorCode: {max_length: 10}
  MajorDesc: {required: true, max_length: 100}
  DegreeCode: {max_length: 10}
  DegreeDesc: {required: true, max_length: 100}
  IsMinor: {max_length: 5}
  ProcessDate: {required: true, type: date, format: '%Y-%m-%d'}
references:
  - {columns: [StudentUnivId], feed: students}
