"""Assembles Karaf and ONOS from Maven artifacts. tools/onos/README.md describes the result."""

import re
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from scmptcp import build, packages
from scmptcp.paths import BUILD, ROOT, TOOLS

PACKAGES = (*build.JDK_PACKAGES, "openssh-client")
HOME = BUILD / "onos"

_SOURCES = TOOLS / "onos"
_OWN_GROUP = "org.scmptcp"
_MODULES = ("weaver", "provider", "storage")
# The last two hold Logback and Tanuki's service wrapper, whose licences a release would otherwise have to pass on.
_UNUSED = (
    *("bin", "examples", "etc/scripts"),
    *("system/org/ops4j/pax/logging/pax-logging-logback", "system/org/apache/karaf/wrapper"),
)


class Artifact(NamedTuple):
    group: str
    name: str
    version: str
    extension: str = "jar"

    @property
    def file_name(self) -> str:
        return f"{self.name}-{self.version}.{self.extension}"

    def place_in(self, home: Path) -> Path:
        """Makes the artifact's folder in Karaf's repository, and returns the path that its file must have."""
        folder = home.joinpath("system", *self.group.split("."), self.name, self.version)
        folder.mkdir(parents=True, exist_ok=True)
        return folder / self.file_name


_KARAF = Artifact("org.apache.karaf", "apache-karaf", "4.4.10", "tar.gz")
# Outside Karaf, Atomix needs a logging library of its own.
_STORAGE_LOGGING = (Artifact("org.slf4j", "slf4j-api", "1.7.36"), Artifact("org.slf4j", "slf4j-simple", "1.7.36"))


def ensure() -> Path:
    """Returns Karaf's home, built if stale. Instances only read it. A first build needs Maven Central."""
    packages.require(PACKAGES)
    build.ensure("the bundled ONOS", [ROOT / "pom.xml", _SOURCES, Path(__file__)], [HOME], _assemble)
    return HOME


def _assemble() -> None:
    build.maven(",".join(f"tools/onos/{module}" for module in _MODULES))
    with tempfile.TemporaryDirectory(dir=BUILD, prefix="onos-") as folder:
        work, home = Path(folder), Path(folder, "home")
        bundles = [*_published_bundles(), *_STORAGE_LOGGING]
        _download([_KARAF, *bundles], work)
        home.mkdir()
        unpack = ["tar", "--extract", "--no-same-owner", "--strip-components=1"]
        build.run([*unpack, "--file", work / _KARAF.file_name, "--directory", home])
        for bundle in bundles:
            (work / bundle.file_name).replace(bundle.place_in(home))
        _add_own_bundles(home)
        _configure(home)
        # Running instances keep the jars that they have open.
        if HOME.exists():
            HOME.rename(work / "old")
        home.rename(HOME)


def _published_bundles() -> list[Artifact]:
    locations = re.findall(r"mvn:([\w.-]+)/([\w.-]+)/([\w.-]+)", (_SOURCES / "features.xml").read_text())
    return [Artifact(*location) for location in locations if location[0] != _OWN_GROUP]


def _download(artifacts: list[Artifact], folder: Path) -> None:
    """Fetches exactly these files in one Maven run. What their POMs depend on is partly unpublished."""
    items = "".join(
        f"<artifactItem><groupId>{group}</groupId><artifactId>{name}</artifactId>"
        f"<version>{version}</version><type>{extension}</type></artifactItem>"
        for group, name, version, extension in artifacts
    )
    pom = folder / "pom.xml"
    pom.write_text(
        f"""<project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>{_OWN_GROUP}</groupId><artifactId>downloads</artifactId><version>0</version>
          <build><plugins><plugin>
            <artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version>
            <configuration><outputDirectory>.</outputDirectory><artifactItems>{items}</artifactItems></configuration>
          </plugin></plugins></build>
        </project>"""
    )
    build.run(["mvn", "-B", "-q", "-f", pom, "dependency:copy"], build.java_environment())


def _add_own_bundles(home: Path) -> None:
    for module in _MODULES:
        shutil.copy(_SOURCES / module / "target" / f"{module}.jar", Artifact(_OWN_GROUP, module, "0").place_in(home))
    with zipfile.ZipFile(Artifact(_OWN_GROUP, "servlet-compatibility", "0").place_in(home), "w") as fragment:
        # A bare ZipInfo has a fixed date, which keeps the release reproducible.
        fragment.writestr(zipfile.ZipInfo("META-INF/MANIFEST.MF"), (_SOURCES / "servlet-compatibility.mf").read_bytes())


def _configure(home: Path) -> None:
    for unused in _UNUSED:
        shutil.rmtree(home / unused)
    shutil.copytree(_SOURCES / "etc", home / "etc", dirs_exist_ok=True)
    shutil.copytree(_SOURCES / "apps", home / "apps")
    for application in (home / "apps").iterdir():
        (application / "active").touch()
    for name in ("features.xml", "jvm.options"):
        shutil.copy(_SOURCES / name, home)
    with (home / "etc/startup.properties").open("a") as startup:
        startup.write(f"\nmvn\\:{_OWN_GROUP}/weaver/0 = 2\n")
