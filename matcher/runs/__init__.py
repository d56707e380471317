"""What a run may do while another awaits approval."""
