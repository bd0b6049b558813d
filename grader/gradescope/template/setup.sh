#!/usr/bin/env bash
# Prepares the image. NEUROGRADE_ROOT stands in for /, to try this outside Gradescope.
set -euo pipefail
folder="${NEUROGRADE_ROOT:-}/autograder"
venv="${NEUROGRADE_ROOT:-}/opt/neurograde"
python="python$(<"$folder/source/python-version")"

# Students' code may run as a second user, who must be able to read all that is installed.
umask 022

# Beside python3, which Gradescope's own harness needs as it is.
install_python() {
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    # Ubuntu 22.04 has only a release candidate of Python 3.11, and nothing later.
    if ! apt-cache show "$python-venv" | grep '^Version:' | grep -v '~rc'; then
        apt-get install -y software-properties-common gpg-agent
        add-apt-repository -y ppa:deadsnakes/ppa
    fi
    apt-get install -y --no-install-recommends "$python" "$python-venv" libseccomp2
}

if [ ! -x "$venv/bin/python" ]; then
    "/usr/bin/$python" -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null ||
        install_python
    "/usr/bin/$python" -m venv "$venv"
fi
"$venv/bin/python" -I -m pip install --no-cache-dir -r "$folder/source/requirements.txt"
cp -R --no-preserve=mode "$folder/source/grader" "$venv/lib/$python/site-packages/"

# The top folder too: its metadata holds the hidden results of the student's last submission.
mkdir -p "$folder"/{submission,results}
chmod go-rwx "$folder" "$folder"/{source,submission,results}

"$venv/bin/python" -I -u -X utf8 -m grader.gradescope.container prove "$folder"
