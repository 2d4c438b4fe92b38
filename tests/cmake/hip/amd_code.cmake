# Reads the machine code of this build's kernel library with the compiler's own LLVM tools.

function(llvm tool)
  run("${device_compiler}" -print-prog-name=${tool})
  string(STRIP "${output}" program)
  run("${program}" ${ARGN})
  expect_success()
  return(PROPAGATE output)
endfunction()

# Calls `check` with each target's code object from each kernel source, and that target's width.
function(for_each_code_object check)
  if(NOT gpu_objects)
    message(STATUS "SKIPPED: needs a Release build of the kernels")
    return()
  endif()
  file(READ "${outer_build_dir}/warpsafe-targets.json" record)
  set(index 0)
  foreach(name IN LISTS architectures)
    string(JSON lanes GET "${record}" targets ${index} lanes)
    math(EXPR index "${index} + 1")
    foreach(object IN LISTS gpu_objects)
      llvm(llvm-objcopy "--dump-section=.hip_fatbin=${project_dir}/bundle" "${object}" /dev/null)
      llvm(
        clang-offload-bundler --unbundle --type=o --targets=hipv4-amdgcn-amd-amdhsa--${name}
        "--input=${project_dir}/bundle" "--output=${project_dir}/code"
      )
      message(STATUS "${name}: ${object}")
      cmake_language(CALL ${check} "${project_dir}/code" ${lanes})
    endforeach()
  endforeach()
endfunction()

function(check_metadata code lanes)
  llvm(llvm-readelf --notes "${code}")
  expect_output("private_segment_fixed_size: 0\n" "wavefront_size: ${lanes}\n")
  expect_no_output("private_segment_fixed_size: [1-9]|uses_dynamic_stack: true")
endfunction()

function(test_no_kernel_uses_scratch_memory)
  for_each_code_object(check_metadata)
endfunction()

function(check_bodies code lanes)
  llvm(llvm-nm --print-size --radix=d "${code}")
  expect_output("entryILi${lanes}E")
  string(REGEX MATCHALL "[0-9]+ [tTwW] [^\n]*entryILi[0-9]+E" entries "${output}")
  foreach(entry IN LISTS entries)
    string(REGEX MATCH "^0*([0-9]+) .*entryILi([0-9]+)E$" ignored "${entry}")
    set(has_body FALSE)
    set(is_own_width FALSE)
    if(CMAKE_MATCH_1 GREATER 128) # A trap is a few instructions.
      set(has_body TRUE)
    endif()
    if(CMAKE_MATCH_2 EQUAL lanes)
      set(is_own_width TRUE)
    endif()
    expect_equal("${entry} has a body: ${has_body}" "${entry} has a body: ${is_own_width}")
  endforeach()
endfunction()

function(test_each_target_holds_only_its_own_widths_bodies)
  for_each_code_object(check_bodies)
endfunction()

function(check_loads code lanes)
  llvm(llvm-objdump --disassemble "${code}")
  expect_output("(global|flat)_load_(dwordx4|b128)")
endfunction()

function(test_kernels_load_16_bytes_at_a_time)
  for_each_code_object(check_loads)
endfunction()
