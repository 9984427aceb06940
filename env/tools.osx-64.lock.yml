# Made from tools.yml by `invoke lock`. Do not edit.
metadata:
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 63681f9e6230f4bfc471ac27576fcb9710084139c19f5b166ed4a13d37d8b9f5
package:
- url: cmake==4.5.1
  hash:
    sha256: 0186dbbe478778bf84be5285ae3ed7efdf16cd7956aa10b150b52d3d3846c853
- url: ninja==1.13.2
  hash:
    sha256: fd82e26c0706ad4ab88e5fdd26f3fab0a987a90f810160f6c322e752c6af298b
