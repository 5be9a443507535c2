# The length limits and the choice of required columns are examples.
description: Registration
key: [TermCode, StudentUnivId, CourseSectionUniqueId]
file: {format: csv, encoding: utf-8, separator: ",", header_line: 1}
columns:
  TermCode: {max_length: 10}
  StudentUnivId: {max_length: 20}
  CourseSectionUniqueId: {max_length: 40}
  ProcessDate: {required: true, type: date, format: '%Y-%m-%d'}
references:
  - {columns: [StudentUnivId], feed: students}
  - {columns: [CourseSectionUniqueId], feed: sections}
