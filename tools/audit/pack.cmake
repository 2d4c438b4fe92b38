# Writes `program`: an interpreter line, then a zip of `modules`.
file(WRITE "${program}.line" "#!/usr/bin/env python3\n")
file(ARCHIVE_CREATE OUTPUT "${program}.zip" PATHS ${modules} FORMAT zip MTIME "2000-01-01 UTC")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E cat "${program}.line" "${program}.zip"
  OUTPUT_FILE "${program}"
  COMMAND_ERROR_IS_FATAL ANY
)
file(REMOVE "${program}.line" "${program}.zip")
set(everyone GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
file(CHMOD "${program}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE ${everyone})
