# Made from tools.yml by `invoke lock`. Do not edit.
metadata:
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 63681f9e6230f4bfc471ac27576fcb9710084139c19f5b166ed4a13d37d8b9f5
package:
- url: cmake==4.5.2
  hash:
    sha256: fe997101cd13bbe3f0ac0f7a344916b61bf8dc84191e6badda27a5cd2cd2512a
- url: ninja==1.13.2
  hash:
    sha256: 1db9852e528efa7702f5123969f86678663e46d57ff28ab13f5fd84d64a85fb1
