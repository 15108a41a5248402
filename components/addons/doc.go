// Package addons decides what each add-on installs: its charts, values, objects and firewall flows.
// It registers nothing. The Addons component does that, and a cloud adds its own drivers.
package addons
