# Added by _warpsafe_add_device_objects, which sets `objects`, `owner` and `sources`.
# Under an older parent's policies, LANGUAGE CXX on a .hip file would yield no object.
cmake_minimum_required(VERSION 3.25)

get_property(language GLOBAL PROPERTY _WARPSAFE_LANGUAGE)
get_property(target_flags GLOBAL PROPERTY _WARPSAFE_TARGET_FLAGS)
set(CMAKE_CUDA_ARCHITECTURES OFF)
set(CMAKE_HIP_ARCHITECTURES OFF)
if(NOT CMAKE_${language}_COMPILE_OBJECT)
  enable_language(${language})
endif()

add_library(${objects} OBJECT EXCLUDE_FROM_ALL ${sources})
set_source_files_properties(${sources} PROPERTIES LANGUAGE ${language})
set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON _WARPSAFE_OWNER ${owner})
string(TOLOWER ${language} feature_prefix)
target_compile_features(${objects} PRIVATE ${feature_prefix}_std_17)
target_link_libraries(${objects} PRIVATE warpsafe::warp)

get_target_property(owner_type ${owner} TYPE)
set(prefix "")
if(owner_type STREQUAL "INTERFACE_LIBRARY")
  set(prefix INTERFACE_)
endif()
foreach(property IN ITEMS COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
  set_property(
    TARGET ${objects}
    PROPERTY ${property} "$<TARGET_PROPERTY:${owner},${prefix}${property}>"
  )
endforeach()
target_compile_options(${objects} PRIVATE ${target_flags} "SHELL:-include warp/guard.h")
