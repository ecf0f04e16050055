# shellcheck shell=bash
# Completion of latlab for bash. The program knows the words; where it has none, they are files.
_latlab() {
    mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}
complete -o default -F _latlab latlab
