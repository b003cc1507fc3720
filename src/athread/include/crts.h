/* The SW26010 has no such header. The SW26010-Pro's is in pro/, which is searched first for that chip. */
#error "crts.h is the SW26010-Pro's; give --platform sw26010-pro to 'taihusim cc' or 'taihusim env'"
