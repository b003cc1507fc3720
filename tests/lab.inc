# Tests of k-means' strategies and starts.
