package double

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// destroy deletes the emulator's instances and volumes that have a tag of the metadata. The installer deletes every kind of resource so.
func (d double) destroy() error {
	var metadata struct {
		AWS struct {
			Region     string
			Identifier []map[string]string
		}
	}
	if err := d.decode("metadata.json", &metadata); err != nil {
		return err
	}
	var errs error
	call := func(action string, form url.Values) (instances, volumes []string) {
		var answer struct {
			Instances []string `xml:"reservationSet>item>instancesSet>item>instanceId"`
			Volumes   []string `xml:"volumeSet>item>volumeId"`
		}
		errs = errors.Join(errs, callEC2(metadata.AWS.Region, action, form, &answer))
		return answer.Instances, answer.Volumes
	}
	for _, tags := range metadata.AWS.Identifier {
		for key, value := range tags {
			filter := url.Values{"Filter.1.Name": {"tag:" + key}, "Filter.1.Value.1": {value}}
			instances, _ := call("DescribeInstances", filter)
			for _, id := range instances {
				call("TerminateInstances", url.Values{"InstanceId.1": {id}})
			}
			_, volumes := call("DescribeVolumes", filter)
			for _, id := range volumes {
				call("DeleteVolume", url.Values{"VolumeId": {id}})
			}
		}
	}
	return errs
}

// callEC2 signs nothing, so only an emulator would obey it.
func callEC2(region, action string, form url.Values, answer any) error {
	form.Set("Action", action)
	form.Set("Version", "2016-11-15")
	request, err := http.NewRequest(http.MethodPost, os.Getenv("AWS_ENDPOINT_URL"), strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=double/20000101/"+region+"/ec2/aws4_request, Signature=0")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(err, fmt.Errorf("%s: %s", action, text))
	}
	return xml.Unmarshal(text, answer)
}
