"""Files and batches in: for the command line, the admin's upload and sellers alike."""
