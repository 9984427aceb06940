# Made from tools.yml by `invoke lock`. Do not edit.
metadata:
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 63681f9e6230f4bfc471ac27576fcb9710084139c19f5b166ed4a13d37d8b9f5
package:
- url: cmake==4.5.1
  hash:
    sha256: 0ed06e4d5cee956328663a33ad6b76f0ec36a8df611dba8b212c282776263fdb
- url: ninja==1.13.2
  hash:
    sha256: 1293f4078278b70d0ee4b6cc8f3a9e030656c9b2f59909970343c4fe76070118
