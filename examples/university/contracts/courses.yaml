# The length limits and the choice of required columns are examples.
# So are the names of all the columns but CourseUniqueID.
description: Course Catalog
key: [CourseUniqueID]
file: {format: csv, encoding: utf-8, separator: ",", header_line: 1}
columns:
  CourseUniqueID: {max_length: 30}
  CourseTitle: {required: true, max_length: 100}
  CollegeCode: {required: true, max_length: 10}
  CollegeName: {required: true, max_length: 100}
  DepartmentCode: {required: true, max_length: 10}
  DepartmentName: {required: true, max_length: 100}
  ProcessDate: {required: true, type: date, format: '%Y-%m-%d'}
