# warpsafe-run: the command, and the library that it puts in the place of AMD's HSA runtime.
set(
  WARPSAFE_RUN_CPU
  x86-64-v3
  CACHE STRING
  "The oldest processor for warpsafe-run, as -march names it"
)

find_package(Threads REQUIRED)
cmake_path(GET WARPSAFE_COMGR_LIBRARY PARENT_PATH comgr_dir)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The library is loaded into any program, so a parent's choices for its own must not reach it.
add_compile_options(-fexceptions -frtti -fno-fast-math -fno-sanitize=all)
add_link_options(-fno-fast-math -fno-sanitize=all)
_warpsafe_glob_literal(here "${CMAKE_CURRENT_SOURCE_DIR}")

file(GLOB shared_sources CONFIGURE_DEPENDS "${here}/*.cpp" "${here}/../report/finding.cpp")
add_library(warpsafe_run_shared OBJECT ${shared_sources})
target_include_directories(warpsafe_run_shared PUBLIC ..)
target_include_directories(warpsafe_run_shared SYSTEM PUBLIC "${WARPSAFE_COMGR_INCLUDE_DIR}")
target_link_libraries(warpsafe_run_shared PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# Optimised in every build type, since a debug build's tests need its speed most. The arithmetic must
# be IEEE's, whatever the project's flags are.
file(
  GLOB_RECURSE machine_sources
  CONFIGURE_DEPENDS
  "${here}/checks/*.cpp"
  "${here}/isa/*.cpp"
  "${here}/machine/*.cpp"
)
add_library(warpsafe_run_machine OBJECT ${machine_sources})
target_link_libraries(warpsafe_run_machine PUBLIC warpsafe_run_shared)
target_compile_options(
  warpsafe_run_machine
  PRIVATE
    -O2
    -ftree-vectorize
    -march=${WARPSAFE_RUN_CPU}
    -ffp-contract=off
    -fno-math-errno
    -fno-trapping-math
    $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic
    -fpeel-loops>
    $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed
    -Wno-bitwise-instead-of-logical>
)

set(names "")
foreach(header IN ITEMS hsa hsa_ext_amd hsa_ext_image)
  file(READ "${WARPSAFE_HSA_INCLUDE_DIR}/hsa/${header}.h" text)
  string(REGEX MATCHALL "(_t|void|HSA_API|HSA_DEPRECATED)[ \n]+hsa_[a-z0-9_]+ *\\(" found "${text}")
  list(APPEND names ${found})
endforeach()
list(TRANSFORM names REPLACE ".*[ \n](hsa_[a-z0-9_]+) *\\($" "UNMODELLED(\\1)")
list(REMOVE_DUPLICATES names)
list(JOIN names "\n" definitions)
configure_file(hsa/unmodelled.cpp.in unmodelled.cpp @ONLY)

file(GLOB hsa_sources CONFIGURE_DEPENDS "${here}/hsa/*.cpp")
add_library(warpsafe_run_library MODULE ${hsa_sources} "${CMAKE_CURRENT_BINARY_DIR}/unmodelled.cpp")
set_target_properties(warpsafe_run_library PROPERTIES CXX_VISIBILITY_PRESET default)
target_include_directories(warpsafe_run_library SYSTEM PRIVATE "${WARPSAFE_HSA_INCLUDE_DIR}")
target_compile_definitions(warpsafe_run_library PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(warpsafe_run_library PRIVATE warpsafe_run_machine warpsafe_run_shared)
target_link_options(
  warpsafe_run_library
  PRIVATE
    LINKER:-soname,libhsa-runtime64.so.1
    LINKER:--no-undefined
    LINKER:-Bsymbolic
    "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hsa/versions.map"
)

file(GLOB command_sources CONFIGURE_DEPENDS "${here}/command/*.cpp")
add_executable(warpsafe-run ${command_sources} ../report/json.cpp ../report/suppressions.cpp)
target_include_directories(warpsafe-run SYSTEM PRIVATE "${WARPSAFE_BOOST_JSON_DIR}")
target_link_libraries(warpsafe-run PRIVATE warpsafe_run_shared)
add_dependencies(warpsafe-run warpsafe_run_library)

# The command finds the library from its own place, in the build folder as in an installation. The
# generator expressions keep a multi-configuration generator from adding folders.
set(library_dir lib/warpsafe)
set_target_properties(
  warpsafe_run_library
  PROPERTIES
    OUTPUT_NAME warpsafe-run
    LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/${library_dir}>"
)
set_target_properties(
  warpsafe-run
  PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>"
    _WARPSAFE_FOLDER "${PROJECT_BINARY_DIR}/bin"
)
set_target_properties(
  warpsafe-run
  warpsafe_run_library
  PROPERTIES BUILD_RPATH "${comgr_dir}" INSTALL_RPATH "${comgr_dir}"
)
target_compile_definitions(
  warpsafe-run
  PRIVATE
    WARPSAFE_VERSION="${warpsafe_VERSION}"
    WARPSAFE_RUN_CPU="${WARPSAFE_RUN_CPU}"
    WARPSAFE_RUN_LIBRARY="../${library_dir}/$<TARGET_FILE_NAME:warpsafe_run_library>"
)
if(WARPSAFE_INSTALL AND PROJECT_IS_TOP_LEVEL)
  install(TARGETS warpsafe-run RUNTIME DESTINATION bin)
  install(TARGETS warpsafe_run_library LIBRARY DESTINATION ${library_dir})
endif()
