include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/fail.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/linked_targets.cmake")

function(_warpsafe_require_target command target)
  set(found "no target named '${target}'")
  if(TARGET "${target}")
    get_target_property(type ${target} TYPE)
    get_target_property(imported ${target} IMPORTED)
    get_target_property(aliased ${target} ALIASED_TARGET)
    if(imported OR aliased)
      set(found "'${target}' is imported or an alias")
    elseif(NOT type IN_LIST ARGN)
      set(found "'${target}' is of type ${type}")
    else()
      return()
    endif()
  endif()
  list(JOIN ARGN ", " types)
  _warpsafe_fail(
    "${command} cannot use that target"
    "one of this build's own: ${types}"
    "${found}"
    "create the target with add_executable or add_library first, and pass its real name"
  )
endfunction()

# An imported target's include folders are system folders, though no property lists them as such.
function(_warpsafe_forward_imported_system_folders objects owner)
  get_target_property(opted_out ${owner} NO_SYSTEM_FROM_IMPORTED)
  _warpsafe_linked_targets(dependencies ${owner})
  foreach(dependency IN LISTS dependencies)
    get_target_property(imported ${dependency} IMPORTED)
    get_target_property(system ${dependency} SYSTEM)
    if(system AND NOT (imported AND opted_out))
      get_property(folders TARGET ${dependency} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
      set_property(
        TARGET ${objects}_system
        APPEND
        PROPERTY INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${folders}"
      )
    endif()
  endforeach()
endfunction()

# Settings that no generator expression carries, copied once the caller's directory is complete.
function(_warpsafe_forward_late_settings objects)
  get_target_property(owner ${objects} _WARPSAFE_OWNER)
  get_target_property(sources ${objects} SOURCES)
  get_property(language GLOBAL PROPERTY _WARPSAFE_LANGUAGE)

  foreach(source IN LISTS sources)
    foreach(property IN ITEMS COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
      get_property(value SOURCE "${source}" PROPERTY ${property})
      if(NOT "${value}" STREQUAL "")
        set_property(SOURCE "${source}" TARGET_DIRECTORY ${objects} PROPERTY ${property} "${value}")
      endif()
    endforeach()
    # The guard once declared these names in every file, so some files use them without an #include.
    if(EXISTS "${source}")
      file(
        STRINGS "${source}"
        uses
        REGEX "warp::(target|stream_t)|namespace warp[ ;]"
        LIMIT_COUNT 1
      )
      if(NOT "${uses}" STREQUAL "")
        set_property(
          SOURCE "${source}" TARGET_DIRECTORY ${objects}
          APPEND
          PROPERTY COMPILE_OPTIONS -include warp/guard.h
        )
      endif()
    endif()
  endforeach()

  _warpsafe_forward_imported_system_folders(${objects} ${owner})

  # Device code follows the owner's C++ settings unless it has some for the device language.
  foreach(suffix IN ITEMS STANDARD VISIBILITY_PRESET)
    foreach(source_language IN ITEMS CXX ${language})
      get_target_property(value ${owner} ${source_language}_${suffix})
      if(value)
        set_property(TARGET ${objects} PROPERTY ${language}_${suffix} ${value})
      endif()
    endforeach()
  endforeach()

  # The Makefile generators want the owner's list too, though it only links these objects.
  get_target_property(architectures ${owner} ${language}_ARCHITECTURES)
  if(NOT architectures AND NOT language STREQUAL "CXX")
    set_property(TARGET ${owner} PROPERTY ${language}_ARCHITECTURES OFF)
  endif()

  # The owner's dependencies may generate headers that the device code includes.
  get_property(dependencies TARGET ${owner} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  list(FILTER dependencies EXCLUDE REGEX "_warpsafe_[0-9]+$")
  if(dependencies)
    add_dependencies(${objects} ${dependencies})
  endif()
endfunction()

# Makes an OBJECT library of the absolute paths in ARGN, compiled for the back end with the settings
# of `owner`. It lives in a subdirectory of its own, because only there can a function enable a
# language that its caller lacks.
function(_warpsafe_add_device_objects result owner)
  # Numbered for each owner, so that adding one target renames and rebuilds no other.
  get_property(count GLOBAL PROPERTY _WARPSAFE_OBJECT_LIBRARIES_${owner})
  math(EXPR count "${count} + 1")
  set_property(GLOBAL PROPERTY _WARPSAFE_OBJECT_LIBRARIES_${owner} ${count})

  set(objects ${owner}_warpsafe_${count})
  set(sources ${ARGN})
  add_subdirectory(
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/device_objects"
    "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${objects}"
  )
  # DEFER expands its arguments when it runs, by which time `objects` is gone.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _warpsafe_forward_late_settings ${objects})")
  set(${result} ${objects} PARENT_SCOPE)
endfunction()
