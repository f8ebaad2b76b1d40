module ferrokern

go 1.19
