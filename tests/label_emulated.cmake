# ctest reads this after discovering the tests, since gtest_discover_tests cannot pass on a list.
if(unit_tests.emulated)
  set_tests_properties(${unit_tests.emulated} PROPERTIES LABELS "unit;emulated")
endif()
