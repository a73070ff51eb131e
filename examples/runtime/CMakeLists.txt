# Part of Wick's own build. examples/downstream shows a project of its own.
function(wick_example name label)
  add_executable(example-${name} ${name}.cpp)
  target_link_libraries(example-${name} PRIVATE Wick::runtime wick_warnings)
  set_target_properties(example-${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  add_test(NAME Examples.${name} COMMAND example-${name} ${ARGN})
  set_tests_properties(Examples.${name} PROPERTIES LABELS ${label})
endfunction()

wick_example(train runtime)
wick_example(transformer runtime ${CMAKE_CURRENT_SOURCE_DIR}/transformer.safetensors)
wick_example(trace trace)
wick_example(functionalize functionalize)
wick_example(profile profile)
wick_example(autocast autocast)
wick_example(quantized quantized)
wick_example(gpu cuda)
set_tests_properties(Examples.gpu PROPERTIES ENVIRONMENT WICK_CUDA_LIBRARY=$<TARGET_FILE:cuda-emulator>)
