# warpsafe-scan. Clang's headers are slow to compile, so the front end is one translation unit.
find_package(Threads REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Clang's libraries may be built without RTTI. A parent's debug build still wants a quick scan.
add_compile_options(-fexceptions -fno-rtti -fno-sanitize=all $<$<NOT:$<CONFIG:Release>>:-O2>)
add_link_options(-fno-sanitize=all)
include_directories(..)
include_directories(SYSTEM "${WARPSAFE_CLANG_INCLUDE_DIR}" "${WARPSAFE_BOOST_JSON_DIR}")

_warpsafe_glob_literal(here "${CMAKE_CURRENT_SOURCE_DIR}")
add_executable(warpsafe-scan ../report/finding.cpp ../report/json.cpp ../report/suppressions.cpp)
foreach(
  part
  IN
  ITEMS frontend model analysis checks command
)
  file(GLOB sources CONFIGURE_DEPENDS "${here}/${part}/*.cpp")
  target_sources(warpsafe-scan PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${part})
endforeach()

target_compile_definitions(warpsafe-scan PRIVATE WARPSAFE_VERSION="${warpsafe_VERSION}")
target_link_libraries(warpsafe-scan PRIVATE "${WARPSAFE_CLANG_LIBRARY}" Threads::Threads)
# Where LLVM is not a library of its own, it is inside Clang's.
if(WARPSAFE_LLVM_LIBRARY)
  target_link_libraries(warpsafe-scan PRIVATE "${WARPSAFE_LLVM_LIBRARY}")
endif()
cmake_path(GET WARPSAFE_CLANG_LIBRARY PARENT_PATH clang_dir)
set_target_properties(
  warpsafe-scan
  PROPERTIES
    UNITY_BUILD ON
    UNITY_BUILD_MODE GROUP
    RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>"
    INSTALL_RPATH "${clang_dir}"
)
if(WARPSAFE_INSTALL AND PROJECT_IS_TOP_LEVEL)
  install(TARGETS warpsafe-scan RUNTIME DESTINATION bin)
endif()
