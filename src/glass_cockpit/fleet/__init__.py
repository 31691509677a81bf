"""Every project and machine: standards, hosts and ideas."""
