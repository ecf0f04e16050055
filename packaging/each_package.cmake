# CPack reads this once for each package, to learn what goes into it.
if(CPACK_GENERATOR STREQUAL DEB)
    set(CPACK_STRIP_FILES usr/bin/latlab)
    set(CPACK_INSTALL_CMAKE_PROJECTS
        "${CPACK_LATLAB_BUILD};latlab;Unspecified;/" "${CPACK_LATLAB_BUILD};latlab;more;/")
else()
    set(CPACK_PACKAGE_FILE_NAME "latlab-agents-${CPACK_PACKAGE_VERSION}")
    set(CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_LATLAB_BUILD};latlab;tarball;/")
endif()
