module ferrokern-service

go 1.19

require ferrokern v0.1.0

// Outside this repository, name PREFIX/share/ferrokern/go.
replace ferrokern => ../../capi/go
