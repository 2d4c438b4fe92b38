# Reads the machine code of this build's kernel library with the compiler's own LLVM tools.

function(llvm tool)
  run("${device_compiler}" -print-prog-name=${tool})
  string(STRIP "${output}" program)
  run("${program}" ${ARGN})
  expect_success()
  return(PROPAGATE output)
endfunction()

# Calls `check` with each target's code object from each kernel source, and that target's width.
# It also sees the target's `name` and `shared_limit`.
function(for_each_code_object check)
  if(NOT gpu_objects)
    message(STATUS "SKIPPED: needs a Release build of the kernels")
    return()
  endif()
  file(READ "${outer_build_dir}/warpsafe-targets.json" record)
  set(index 0)
  foreach(name IN LISTS architectures)
    string(JSON lanes GET "${record}" targets ${index} lanes)
    string(JSON shared_limit GET "${record}" targets ${index} shared_memory_per_block)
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

function(check_gemv code lanes)
  llvm(llvm-nm "${code}")
  string(
    REGEX MATCH
    "_Z[^ \n]*entryILi${lanes}E[^ \n]*gemv_bodyI[^ \n]*Li1E[^ \n]*aligned_chunk[^ \n]*fp32_multiplier[^ .\n]*"
    kernel
    "${output}"
  )
  if(NOT kernel)
    expect_output("bitmask_body|5tiled4body|pair_multiplier|fine_body|shallow_body")
    return()
  endif()
  llvm(llvm-objdump "--disassemble-symbols=${kernel}" "${code}")
  expect_output("global_load_(dwordx4|b128)" "v_add_f32[a-z0-9_]*_dpp" "v_perm_b32")
  expect_no_output("ds_bpermute|flat_load")
  if(lanes EQUAL 64 AND name MATCHES "^gfx9(0a|4|5)")
    expect_output("v_pk_fma_f32")
  else()
    expect_output("v_(dual_|pk_)?fma(c|_mix)?_f32")
  endif()

  # 128 lookups are unrolled. A second instruction for each address would pass this limit.
  string(REGEX MATCHALL "v_(and_b32|lshrrev_b32|add_u32|add_nc_u32)" address_work "${output}")
  list(LENGTH address_work count)
  if(count GREATER 128)
    expect_equal("${count} masks, shifts and additions" "at most 128")
  endif()
endfunction()

function(test_the_one_row_gemv_has_wide_loads_packed_fma_and_dpp_sums)
  for_each_code_object(check_gemv)
endfunction()

function(check_matrix_instructions code lanes)
  llvm(llvm-objdump --disassemble "${code}")
  if(NOT output MATCHES "5tiled4body|shallow_body")
    return()
  elseif(name MATCHES "^gfx950")
    expect_output("v_mfma_f32_16x16x32_b?f16")
  elseif(name MATCHES "^gfx9(0a|4)")
    expect_output("v_mfma_f32_16x16x16_?b?f16")
  elseif(name MATCHES "^gfx1(1|20)")
    expect_output("v_wmma_f32_16x16x16_b?f16")
  else()
    expect_no_output("v_mfma|v_wmma")
  endif()
endfunction()

function(test_the_tiled_gemv_uses_the_targets_matrix_instruction)
  for_each_code_object(check_matrix_instructions)
endfunction()

function(check_pair_products code lanes)
  llvm(llvm-objdump --disassemble "${code}")
  if(output MATCHES "pair_multiplier" AND name MATCHES "^gfx1(1|20|2-)")
    expect_output("v_(dual_)?dot2(acc)?_f32_f16" "v_(dual_)?dot2(acc)?_f32_bf16")
  endif()
endfunction()

function(test_the_paired_gemv_uses_rdnas_dot_products)
  for_each_code_object(check_pair_products)
endfunction()

function(check_shared_memory code lanes)
  llvm(llvm-readelf --notes "${code}")
  string(REGEX MATCHALL "group_segment_fixed_size: [0-9]+" sizes "${output}")
  list(TRANSFORM sizes REPLACE ".* " "")
  list(SORT sizes COMPARE NATURAL)
  list(GET sizes -1 largest)
  # Shared memory never holds a compute unit to fewer than four blocks, or two with a table of pairs.
  math(EXPR allowed "${shared_limit} / 4")
  if(output MATCHES "5tiled4body|pair_multiplier")
    math(EXPR allowed "${shared_limit} / 2")
  endif()
  if(largest GREATER allowed)
    expect_equal("${largest} bytes of shared memory" "at most ${allowed}")
  endif()
endfunction()

function(test_kernels_stay_well_within_the_probed_shared_memory)
  for_each_code_object(check_shared_memory)
endfunction()

function(test_kernels_load_16_bytes_at_a_time)
  for_each_code_object(check_loads)
endfunction()
