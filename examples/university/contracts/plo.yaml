# The length limits and the choice of required columns are examples.
description: PLO (program learning outcomes)
file: {format: csv, encoding: utf-8, separator: ",", header_line: 1}
columns:
  PLOCode: {required: true, max_length: 20}
  PLOName: {required: true, max_length: 100}
  PLODescription: {max_length: 1000}
  ProgramCode: {required: true, max_length: 20}
  ProgramName: {required: true, max_length: 100}
  CollegeCode: {max_length: 10}
  DepartmentCode: {max_length: 10}
  ProcessDate: {required: true, type: date, format: '%Y-%m-%d'}
