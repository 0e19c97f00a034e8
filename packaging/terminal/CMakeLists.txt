# The man pages and the completion both take their commands and options from --help, so they cannot drift from it.

foreach(program ${programs})
    set(source ${CMAKE_CURRENT_SOURCE_DIR})
    add_custom_command(OUTPUT ${program}.1.gz
        COMMAND ${source}/write-man-page.sh $<TARGET_FILE:${program}> ${source}/${program}.1.in ${program}.1.gz
        DEPENDS ${program} ${program}.1.in write-man-page.sh help_to_roff.awk
        VERBATIM)
    add_custom_target(${program}-man-page ALL DEPENDS ${program}.1.gz)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
endforeach()
