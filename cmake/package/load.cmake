# What find_package(warpsafe) does.
include_guard(GLOBAL)

# Gives those of this build's architectures for which a library built for `built` has no code.
function(_warpsafe_architectures_lacking result built)
  get_property(wanted GLOBAL PROPERTY _WARPSAFE_NAMES)
  set(lacking "")
  foreach(name IN LISTS wanted)
    if(name IN_LIST built)
      continue()
    endif()
    # Families and features are the launch's knowledge, so its own function decides.
    list(
      TRANSFORM built
      REPLACE ".+" "warp::detail::is_instance(\"\\0\", \"${name}\")"
      OUTPUT_VARIABLE calls
    )
    list(JOIN calls " || " any)
    list(JOIN built "\", \"" quoted)
    string(APPEND any " || warp::detail::covers_every_mode({\"${quoted}\"}, \"${name}\")")
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(
      covered
      SOURCE_FROM_CONTENT covered.cpp "#include <warp/detail/coverage.h>\nstatic_assert(${any});\n"
      CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../include"
      CXX_STANDARD 17
      NO_CACHE
    )
    if(NOT covered)
      list(APPEND lacking ${name})
    endif()
  endforeach()
  set(${result} "${lacking}" PARENT_SCOPE)
endfunction()

# Defines warpsafe::kernels, or gives the reason why the installed library will not do.
function(_warpsafe_import_kernels reason package_dir built)
  set(${reason} "" PARENT_SCOPE)
  if(TARGET warpsafe::kernels)
    return()
  elseif(NOT built)
    set(
      ${reason}
      "this installation has no kernel library; install one built with WARPSAFE_BUILD_KERNELS=ON"
      PARENT_SCOPE
    )
    return()
  endif()
  _warpsafe_architectures_lacking(lacking "${built}")
  if(lacking)
    list(JOIN lacking ", " lacking)
    list(JOIN built ", " built)
    string(
      CONCAT text
      "the installed kernel library has code for ${built}, but not for ${lacking}; install one "
      "built for your architectures, or bring warpsafe in with add_subdirectory or FetchContent"
    )
    set(${reason} "${text}" PARENT_SCOPE)
    return()
  endif()
  include("${package_dir}/warpsafe-kernels.cmake")
  # The export names the GPU language too, which the consumer need not have enabled.
  get_target_property(configurations warpsafe::kernels IMPORTED_CONFIGURATIONS)
  foreach(configuration IN LISTS configurations)
    set_property(
      TARGET warpsafe::kernels
      PROPERTY IMPORTED_LINK_INTERFACE_LANGUAGES_${configuration} CXX
    )
  endforeach()
endfunction()

# `built` is the architectures of the installed kernel library.
function(_warpsafe_load_package package_dir built)
  if(NOT TARGET warpsafe::warp)
    foreach(option IN ITEMS BUILD_KERNELS BUILD_TESTS BUILD_EXAMPLES INSTALL)
      set(WARPSAFE_${option} OFF)
    endforeach()
    cmake_path(SET sources NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../..")
    add_subdirectory("${sources}" "${CMAKE_BINARY_DIR}/warpsafe-package" EXCLUDE_FROM_ALL)
  endif()

  _warpsafe_import_kernels(why_not_kernels "${package_dir}" "${built}")
  set(warpsafe_warp_FOUND TRUE PARENT_SCOPE)
  set(warpsafe_kernels_FOUND TRUE PARENT_SCOPE)
  if(why_not_kernels)
    set(warpsafe_kernels_FOUND FALSE PARENT_SCOPE)
    if(NOT warpsafe_FIND_QUIETLY AND NOT warpsafe_FIND_COMPONENTS STREQUAL "warp")
      message(STATUS "warpsafe: no warpsafe::kernels: ${why_not_kernels}")
    endif()
  endif()

  foreach(component IN LISTS warpsafe_FIND_COMPONENTS)
    if(component STREQUAL "kernels")
      set(reason "${why_not_kernels}")
    elseif(component STREQUAL "warp")
      set(reason "")
    else()
      set(reason "there is no component '${component}'; ask for warp or kernels")
    endif()
    if(reason AND warpsafe_FIND_REQUIRED_${component})
      set(warpsafe_FOUND FALSE PARENT_SCOPE)
      set(warpsafe_NOT_FOUND_MESSAGE " warpsafe: ${reason}" PARENT_SCOPE) # Indented, so not re-wrapped.
    endif()
  endforeach()
endfunction()
