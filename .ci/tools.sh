# Installing what the other scripts lack. Debian's packages go to the system, and the rest to $tools.
tools=${CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/caserun-ci}

# Each argument is COMMAND:PACKAGE.
install_from_debian() {
    local missing=() as_root=() need
    for need; do
        command -v "${need%%:*}" >/dev/null || missing+=("${need##*:}")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The first argument names a folder in $tools, and the rest go to micromamba.
install_from_conda() {
    local folder=$tools/$1
    shift
    [[ -e $folder/.complete ]] && return
    command -v micromamba >/dev/null || { echo "install micromamba, to get $*" >&2 && return 1; }
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$@" >&2
    touch "$folder/.complete"
}
