# Needs PKG_CONFIG_PATH=PREFIX/lib/pkgconfig.
CFLAGS ?= -O2 -std=c99 -Wall -Wextra -pedantic

all: frames frames-static

frames: frames.c
	$(CC) $(CFLAGS) -o $@ $< $$(pkg-config --cflags --libs ferrokern) \
	    -Wl,-rpath,$$(pkg-config --variable=libdir ferrokern)

frames-static: frames.c
	$(CC) $(CFLAGS) -o $@ $< $$(pkg-config --cflags --libs ferrokern-static)

clean:
	rm -f frames frames-static

.PHONY: all clean
