# wick_check_schemas(TARGET)
# Runs `wick schema lint` on TARGET's sources before they are compiled, so that a bad schema fails the build.
function(wick_check_schemas target)
  if(NOT TARGET Wick::wick)
    message(FATAL_ERROR "wick_check_schemas needs the wick executable; build Wick with WICK_BUILD_TOOLS=ON")
  endif()
  # A generator expression, so that sources which are added after this call count too.
  set(sources "$<FILTER:$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},SOURCES>>,INCLUDE,\\.(cpp|cc|cxx|cu|cuh|h|hh|hpp|hxx|inc|inl)$>")
  get_target_property(folder ${target} SOURCE_DIR)
  set(sources "$<PATH:ABSOLUTE_PATH,${sources},${folder}>")
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.schemas)
  add_custom_command(OUTPUT ${stamp}
    COMMAND Wick::wick schema lint "${sources}"
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS "${sources}" Wick::wick
    WORKING_DIRECTORY ${folder}
    COMMENT "Checking the schemas of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}-schemas DEPENDS ${stamp})
  add_dependencies(${target} ${target}-schemas)
endfunction()
