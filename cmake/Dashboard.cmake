# Makes web/dist, which wick embeds. ci_tools looks for those files while CMake configures.
find_program(WICK_NPM npm REQUIRED)
set(web ${PROJECT_SOURCE_DIR}/web)
if(${web}/package-lock.json IS_NEWER_THAN ${web}/node_modules/.package-lock.json)
  message(STATUS "Installing the dashboard's packages")
  execute_process(COMMAND ${WICK_NPM} ci --no-audit --no-fund
    WORKING_DIRECTORY ${web} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endif()
execute_process(COMMAND ${WICK_NPM} run --silent build
  WORKING_DIRECTORY ${web} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
