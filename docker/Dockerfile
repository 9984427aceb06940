# The builder image. It adds no tools: the locked toolchain is mounted when a stage runs, so a
# build uses the same compilers here as on the host. bases.toml pins the default base.
ARG BASE
FROM ${BASE}
LABEL org.opencontainers.image.title="wheelyard builder"
ENTRYPOINT []
CMD ["/bin/bash"]
