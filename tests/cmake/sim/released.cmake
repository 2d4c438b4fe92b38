# What users wrote against version 0.1.0 still works: its examples, and its record.
set(released_commit cc3f329)

function(test_the_examples_and_record_of_0_1_0)
  run(
    git -C "${source_dir}" archive "--output=${project_dir}/released.tar" ${released_commit} examples
    tests/cmake/records
  )
  if(NOT status EQUAL 0 OR NOT outer_has_kernels OR NOT outer_installs)
    message("SKIPPED: needs the kernels, WARPSAFE_INSTALL, and a clone that has ${released_commit}")
    return()
  endif()
  file(ARCHIVE_EXTRACT INPUT "${project_dir}/released.tar" DESTINATION "${project_dir}/released")
  write_file(
    released/CMakeLists.txt
    "# examples/downstream adds this folder for warpsafe's targets."
  )
  write_user_of_the_kernels(
    0.1
    "set(warpsafe_backend SIM)
    set(WARPSAFE_BUILD_KERNELS ON)
    add_subdirectory(released/examples examples)
    add_subdirectory(released/examples/downstream downstream)"
  )
  configure(
    "${architectures}" "-DCMAKE_CXX_FLAGS=${cxx_flags}" -DCMAKE_BUILD_TYPE=Release
    -DWARPSAFE_PROBE_RECORDS=released/tests/cmake/records/format-1.json
  )
  expect_success("sim64 [^\n]* recorded")
  build(all)
  expect_success()

  set(ENV{WARPSAFE_SIM_DEVICES} sim64)
  run("${build_dir}/downstream/downstream")
  expect_success("^4950 -inf 24950\n$")
  foreach(program IN ITEMS warpsafe_demo half_the_rows/half_the_rows)
    run("${build_dir}/examples/${program}")
    expect_success()
  endforeach()
  run("${build_dir}/examples/porting/porting_faults" full_mask)
  expect_failure("sync-mask")
  run("${build_dir}/examples/porting/porting_repairs" full_mask)
  expect_success()
  build(half_the_rows_checked)
  expect_failure("warpsafe: WIDTH_[A-Z0-9_]+ is (32|64) in the")
endfunction()
