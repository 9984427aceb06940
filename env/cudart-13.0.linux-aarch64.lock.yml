# Made from cudart-13.0.yml by `invoke lock`. Do not edit.
metadata:
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 52b252d4f671cbd65d6588c1399282526d32353da8c0e67c217998efd5f08d9f
package:
- url: nvidia-cuda-nvrtc==13.0.88
  hash:
    sha256: d27f20a0ca67a4bb34268a5e951033496c5b74870b868bacd046b1b8e0c3267b
- url: nvidia-cuda-runtime==13.0.96
  hash:
    sha256: ef9bcbe90493a2b9d810e43d249adb3d02e98dd30200d86607d8d02687c43f55
