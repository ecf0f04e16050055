#compdef latlab
# The program knows the words; where it has none, they are files.
local -a found
found=(${(f)"$(${words[1]} --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if ((${#found} == 0)); then
    _files
elif [[ ${found[1]} == *= ]]; then
    compadd -S '' -a found
else
    compadd -a found
fi
