# The length limits and the choice of required columns are examples.
# So is the column ProcessDate.
description: Course Sections
key: [CourseSectionUniqueID]
file: {format: csv, encoding: utf-8, separator: ",", header_line: 1}
columns:
  CourseSectionUniqueID: {max_length: 40}
  CourseUniqueID: {required: true, max_length: 30}
  TermCode: {required: true, max_length: 10}
  TermDesc: {required: true, max_length: 50}
  ProcessDate: {required: true, type: date, format: '%Y-%m-%d'}
references:
  - {columns: [CourseUniqueID], feed: courses}
