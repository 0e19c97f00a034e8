find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

tideline_layer(wire PUBLIC tideline::adapter PRIVATE absl::strings OpenSSL::Crypto ${UTF8PROC_LIBRARY})
target_include_directories(tideline_wire SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})

# Asio uses fences, which g++ warns that ThreadSanitizer does not model.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "sanitize=thread")
    target_compile_options(tideline_wire PRIVATE -Wno-tsan)
endif()
