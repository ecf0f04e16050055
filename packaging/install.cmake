# What "cmake --install" puts where, and the packages that the target "packages" makes of it.
# latlab finds its agents by the way from bin to libexec/latlab, so those two are not configurable.
include(GNUInstallDirs)

set(here "${CMAKE_CURRENT_LIST_DIR}")
set(data "${CMAKE_INSTALL_DATADIR}")
set(docs "${data}/doc/latlab")
set(id org.latlab.LatencyLab)

add_custom_command(OUTPUT latlab.1.gz DEPENDS latlab VERBATIM
    COMMAND latlab --man-page > latlab.1
    COMMAND gzip -9nf latlab.1)
add_custom_target(man_page ALL DEPENDS latlab.1.gz)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/links")
file(CREATE_LINK ../libexec/latlab/latlab-agent "${PROJECT_BINARY_DIR}/links/latlab-agent" SYMBOLIC)
file(CREATE_LINK latlab.1.gz "${PROJECT_BINARY_DIR}/links/latlab-agent.1.gz" SYMBOLIC)

install(TARGETS latlab DESTINATION bin)
install(TARGETS latlab-agent DESTINATION libexec/latlab)
install(PROGRAMS ${LATLAB_AGENTS} DESTINATION libexec/latlab)
install(PROGRAMS ${LATLAB_MORE_AGENTS} DESTINATION libexec/latlab COMPONENT more EXCLUDE_FROM_ALL)
install(FILES "${PROJECT_BINARY_DIR}/links/latlab-agent" DESTINATION bin)
install(FILES agent/probe/latlab_probe.h TYPE INCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/latlab.1.gz" "${PROJECT_BINARY_DIR}/links/latlab-agent.1.gz"
    DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(DIRECTORY resources/lessons "${here}/monitor" DESTINATION "${data}/latlab")
install(DIRECTORY docs DESTINATION "${docs}")
install(FILES README.md CHANGELOG.md LICENSE.md agent/probe/example.c DESTINATION "${docs}")
# These are compiled into the program or into the agents. The bundle adds its shared libraries.
add_custom_command(OUTPUT copyright DEPENDS "${PROJECT_SOURCE_DIR}/LICENSE.md" "${here}/licences" VERBATIM
    COMMAND "${here}/licences" copyright libc6 libgcc-s1 nlohmann-json3-dev libcli11-dev libsqlitecpp-dev)
add_custom_target(licences ALL DEPENDS copyright)
add_dependencies(man_page licences)
install(FILES "${PROJECT_BINARY_DIR}/copyright" DESTINATION "${docs}")
install(FILES resources/latlab.svg DESTINATION "${data}/icons/hicolor/scalable/apps")
install(FILES "${here}/desktop/${id}.desktop" DESTINATION "${data}/applications")
install(FILES "${here}/desktop/${id}.xml" DESTINATION "${data}/mime/packages")
install(FILES "${here}/desktop/${id}.metainfo.xml" DESTINATION "${data}/metainfo")
install(FILES "${here}/completion/latlab.bash" DESTINATION "${data}/bash-completion/completions" RENAME latlab)
install(FILES "${here}/completion/latlab.zsh" DESTINATION "${data}/zsh/vendor-completions" RENAME _latlab)

set(for_tarball DESTINATION . COMPONENT tarball EXCLUDE_FROM_ALL)
install(PROGRAMS $<TARGET_FILE:latlab-agent> RENAME "latlab-agent-${CMAKE_SYSTEM_PROCESSOR}" ${for_tarball})
install(PROGRAMS ${LATLAB_AGENTS} ${LATLAB_MORE_AGENTS} ${for_tarball})
install(FILES "${PROJECT_BINARY_DIR}/copyright" agent/probe/latlab_probe.h agent/probe/example.c ${for_tarball})
install(DIRECTORY "${here}/monitor" ${for_tarball})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME latlab)
set(CPACK_PACKAGE_VERSION "${LATLAB_VERSION}")
set(CPACK_PACKAGE_CONTACT "The Latency Lab authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Measure, explain and tune the latency of Linux boards")
set(CPACK_PACKAGE_DESCRIPTION "Latency Lab runs latency tests on a board over SSH, draws their histograms\nlive and keeps every run. It has a window and a command line.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/dist")
set(CPACK_PROJECT_CONFIG_FILE "${here}/each_package.cmake")
set(CPACK_LATLAB_BUILD "${PROJECT_BINARY_DIR}")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, qt6-svg-plugins | libqt6svg6 (<< 6.5), openssh-client, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland, qemu-system-x86, cpio, xz-utils, curl, gpgv")
include(CPack)

add_custom_target(packages USES_TERMINAL VERBATIM
    COMMAND "${CMAKE_CPACK_COMMAND}"
    COMMAND "${here}/bundle/make" "${PROJECT_BINARY_DIR}" "${LATLAB_VERSION}"
    COMMAND "${CMAKE_COMMAND}" -E env "XDG_DATA_HOME=${PROJECT_BINARY_DIR}/data"
        $<TARGET_FILE:latlab> boards -o "dist/latlab-${LATLAB_VERSION}.latboards")
add_dependencies(packages latlab man_page agents more_agents)
