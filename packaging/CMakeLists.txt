# What `cmake --install` gives, in two components: the programs, which are also the .deb, and the library.

include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
set(documentation ${CMAKE_INSTALL_DATADIR}/doc/tideline)

set(programs tideline-cli)
if(TIDELINE_DESKTOP)
    list(APPEND programs tideline)
    install(FILES desktop/tideline.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
    install(FILES desktop/tideline.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
    install(FILES ../resources/icons/tideline.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
endif()
install(TARGETS ${programs})

install(FILES ../README.md copyright DESTINATION ${documentation})
install(DIRECTORY ../docs ../examples DESTINATION ${documentation})
# These are compiled in, so no package of theirs brings their notices along.
foreach(library asio cli11 xxhash)
    install(FILES /usr/share/doc/lib${library}-dev/copyright
            DESTINATION ${documentation} RENAME copyright.${library} OPTIONAL)
endforeach()

add_subdirectory(terminal)
add_subdirectory(library)
include(cmake/debian_package.cmake)
