# The length limits and the choice of required columns are examples.
description: CLO (course learning outcomes)
file: {format: csv, encoding: utf-8, separator: ",", header_line: 1}
columns:
  MatchType: {required: true, enum: [description, code]}
  SubjectCode: {max_length: 10}
  CourseNumber: {max_length: 10}
  CourseUniqueId: {max_length: 30}
  CLODescription: {required: true, max_length: 1000}
  ProcessDate: {required: true, type: date, format: '%Y-%m-%d'}
