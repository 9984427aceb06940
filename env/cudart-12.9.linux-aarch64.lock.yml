# Made from cudart-12.9.yml by `invoke lock`. Do not edit.
metadata:
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: e2b25d84881445abad73b6f7e24d325cbf74a6ddc7ac91ddc382c26e2b2ee92c
package:
- url: nvidia-cuda-nvrtc-cu12==12.9.86
  hash:
    sha256: 096d4de6bda726415dfaf3198d4f5c522b8e70139c97feef5cd2ca6d4cd9cead
- url: nvidia-cuda-runtime-cu12==12.9.79
  hash:
    sha256: 83469a846206f2a733db0c42e223589ab62fd2fabac4432d2f8802de4bded0a4
