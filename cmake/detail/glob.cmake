include_guard(GLOBAL)

# Gives `folder` as a glob that matches only itself, whatever brackets or stars its name has.
function(_warpsafe_glob_literal result folder)
  string(REGEX REPLACE "[][*?]" "[\\0]" literal "${folder}")
  set(${result} "${literal}" PARENT_SCOPE)
endfunction()
