"""The part of setuptools' former `pkg_resources` that `chainer.testing` uses."""


class ResolutionError(Exception):
    """A requirement is not met."""


class WorkingSet:
    """The installed distributions."""

    def require(self, *requirements: str) -> None:
        # Imported here because only tests get this far, and clarray does not depend on packaging.
        from importlib import metadata

        from packaging.requirements import Requirement

        for requirement in map(Requirement, requirements):
            try:
                version = metadata.version(requirement.name)
            except metadata.PackageNotFoundError:
                raise ResolutionError(f"{requirement.name} is not installed") from None
            if not requirement.specifier.contains(version, prereleases=True):
                raise ResolutionError(f"{requirement} is required, but {version} is installed")
