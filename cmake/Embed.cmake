# cmake -DFILES=... -DOUTPUT=... -P Embed.cmake
# Writes the source of ci_tools/text/embedded.h's function.
set(code "#include \"ci_tools/text/embedded.h\"\nstd::string_view wick::ci::embedded_file(std::string_view name) {\n")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND code "  if (name == \"${name}\") return {\"${bytes}\", ${size}};\n")
endforeach()
file(WRITE ${OUTPUT} "${code}  return {};\n}\n")
