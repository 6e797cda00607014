# shellcheck shell=bash
micromamba create -q -y -p "$PREFIX/env" -c conda-forge cosign=3.0.4 oras=1.2.3
mkdir bin
ln -s "$PREFIX"/env/bin/{cosign,oras} bin/

# Unpacked and not installed: the package would start a service. A private package list needs no root.
mkdir -p apt/lists/partial apt/cache/archives/partial
apt=(apt-get -qq -o "Dir::State::Lists=$PREFIX/apt/lists" -o "Dir::Cache=$PREFIX/apt/cache"
  -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" download docker-registry
dpkg -x docker-registry_*.deb debian
mv debian/usr/bin/docker-registry bin/
rm -r apt debian docker-registry_*.deb
