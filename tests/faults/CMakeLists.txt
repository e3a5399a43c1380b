add_library(faulty_system MODULE faulty_system.cpp)
add_library(stuck_start MODULE stuck_start.c)
set_target_properties(faulty_system stuck_start PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(faulty_system PRIVATE ${CMAKE_DL_LIBS})

function(python_test name script)
  add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND bash -c [[source jobs/setup.sh && run_python "$@"]] bash tests/faults/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${test_seconds} ENVIRONMENT SCREE_PROGRAM=$<TARGET_FILE:scree>)
endfunction()

python_test(Faults.AtChosenCalls test_faults.py AtChosenCalls)
set_tests_properties(Faults.AtChosenCalls PROPERTIES TIMEOUT 7200)  # SCREE_FAULT_SAMPLES lengthens it.
python_test(Faults.InTheFolder test_faults.py InTheFolder)
python_test(Faults.Kills kills.py --kills 8)
python_test(Faults.StoredCheckpoints test_versions.py)
