# Needs PKG_CONFIG_PATH=PREFIX/lib/pkgconfig.
FC = gfortran
FFLAGS ?= -O2 -std=f2018 -Wall -Wextra

deliveries: deliveries.f90
	$(FC) $(FFLAGS) -o $@ $$(pkg-config --variable=fortran_module ferrokern) $< \
	    $$(pkg-config --libs ferrokern-static) $(LDFLAGS)

clean:
	rm -f deliveries ferrokern.mod

.PHONY: clean
