# Writes `program`: an interpreter line, then a zip of `modules`.
file(WRITE "${program}.line" "#!/usr/bin/env python3\n")
foreach(module IN LISTS modules)
  file(READ "${module}" text)
  string(REPLACE "(not packed)" "${version}" text "${text}")
  file(WRITE "${program}.files/${module}" "${text}")
endforeach()
execute_process(
  COMMAND
    "${CMAKE_COMMAND}" -E tar cf "${program}.zip" --format=zip "--mtime=2000-01-01 UTC" ${modules}
  WORKING_DIRECTORY "${program}.files"
  COMMAND_ERROR_IS_FATAL ANY
)
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E cat "${program}.line" "${program}.zip"
  OUTPUT_FILE "${program}"
  COMMAND_ERROR_IS_FATAL ANY
)
file(REMOVE_RECURSE "${program}.files" "${program}.line" "${program}.zip")
set(everyone GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
file(CHMOD "${program}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE ${everyone})
