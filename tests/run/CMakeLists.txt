add_subdirectory(instructions)

# These are plain HIP programs for every modelled family, whatever this build's targets are.
set(programs "")
function(add_program name source targets)
  list(TRANSFORM targets PREPEND --offload-arch=)
  set(path "${CMAKE_CURRENT_SOURCE_DIR}/programs/${source}")
  add_custom_command(
    OUTPUT ${name}
    COMMAND
      "${CMAKE_HIP_COMPILER}" -std=c++17 -O2 ${targets} ${ARGN} -x hip "${path}" --hip-link -o
      ${name}
    DEPENDS "${path}" programs/scenario.h
    VERBATIM
  )
  set(programs ${programs} ${name} PARENT_SCOPE)
endfunction()

add_program(features features.hip "gfx90a;gfx942;gfx950;gfx1030;gfx1100;gfx1201" -gline-tables-only)
add_program(faults faults.hip "gfx90a;gfx942;gfx1100" -gline-tables-only)
add_program(faults_without_lines faults.hip gfx942)
add_program(checks checks.hip "gfx942;gfx1100" -gline-tables-only)
add_program(choices choices.hip "gfx942;gfx1100" -gline-tables-only)
add_program(launches launches.hip gfx942)
set(
  for_rocm_6
  -DHIP_ENABLE_WARP_SYNC_BUILTINS
  -include
  "${CMAKE_CURRENT_SOURCE_DIR}/programs/syncwarp.h"
)
set(guide ../../../examples/porting/faults.hip)
add_program(porting ${guide} "gfx942;gfx1100" -gline-tables-only ${for_rocm_6})
add_program(porting_repaired ${guide} "gfx942;gfx1100" ${for_rocm_6} -DREPAIRED)
add_program(widths widths.hip "gfx942;gfx1100" -gline-tables-only ${for_rocm_6})
add_program(generic smallest.hip "gfx9-4-generic;gfx10-3-generic;gfx11-generic;gfx12-generic" -mcode-object-version=6)
# ROCm 6's header refuses 64 lanes on RDNA if the macro admits them.
set(wide -mwavefrontsize64 -U__AMDGCN_WAVEFRONT_SIZE -D__AMDGCN_WAVEFRONT_SIZE=32)
add_program(flags smallest.hip "gfx90a:xnack+;gfx1100" -O0 ${wide} --offload-compress)
add_custom_target(warpsafe_runner_programs ALL DEPENDS ${programs})
add_dependencies(warpsafe_runner_programs warpsafe-run)

find_program(WARPSAFE_PYTHON python3 DOC "The Python that runs warpsafe-audit")
foreach(
  suite
  IN
  ITEMS checks command compare programs reports
)
  add_test(NAME runner.${suite} COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py")
  set(
    environment
    "RUNNER=$<TARGET_FILE:warpsafe-run>"
    "RUNNER_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}"
    "RUNNER_VERSION=${warpsafe_VERSION}"
  )
  set_tests_properties(
    runner.${suite}
    PROPERTIES ENVIRONMENT "${environment}" LABELS runner DISABLED $<NOT:$<BOOL:${WARPSAFE_PYTHON}>>
  )
endforeach()
