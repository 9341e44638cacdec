set(pytest ${Python_EXECUTABLE} -m pytest -q -rs)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "test_(.*)\\.py" "Python.\\1" name ${file})
  add_test(NAME ${name} COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  list(APPEND tests ${name})
endforeach()

# SciPy's tests of backends set their own.
add_test(NAME Python.scipy_fft
  COMMAND ${pytest} -p fft_backend -m "not slow" -k "not test_backend" --pyargs scipy.fft)

# Status 5 is pytest's for a file that was skipped whole.
set_tests_properties(${tests} Python.scipy_fft PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 5
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}")

set(options "")
foreach(name CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CUDA_COMPILER_LAUNCHER YOKE_CUDA
    YOKE_WERROR)
  list(APPEND options -D${name}=${${name}})
endforeach()
yoke_add_script_tests(Wheel wheel_test.sh ${Python_EXECUTABLE} ${options})
set_tests_properties(${script_tests} PROPERTIES TIMEOUT 2400)
